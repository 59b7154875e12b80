export { canonicalJson, type Json, type JsonObject, parseJson, viewHash } from "./json.js";
