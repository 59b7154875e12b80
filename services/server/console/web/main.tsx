import "./style/base.css";
import "./style/controls.css";
import "./style/layout.css";
import "./style/match.css";
import "./style/editor.css";

import { render } from "preact";
import { embedded } from "./api/token";
import { App } from "./app";
import { Embed } from "./embed";

const root = document.getElementById("console");
if (root) render(embedded ? <Embed /> : <App />, root);
