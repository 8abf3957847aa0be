// Entry point. The client has no crossword logic: it renders the server's view and sends edits. The
// modules below register their redraw callbacks in import order.

import "./app.js";
import "./analysis.js";
import "./grid.js";
import "./commands.js";
import "./check.js";
import "./lists.js";
import "./start.js";
import "./vocabulary.js";
import "./unsaved.js";
import "./focus.js";
import { pollView } from "./client.js";

pollView();
