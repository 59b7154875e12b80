import "./style/base.css";
import "./style/controls.css";
import "./style/layout.css";
import "./style/match.css";
import "./style/editor.css";

import { render } from "preact";
import { App } from "./app";

const root = document.getElementById("console");
if (root) render(<App />, root);
