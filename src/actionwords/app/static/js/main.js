// The labelling page: it connects its parts, and then loads the project.

import { setUpTraining } from "./dialogs/training.js";
import { setUpEditing } from "./editing.js";
import { setUpKeyboard } from "./keyboard.js";
import { setUpMessages } from "./messages.js";
import { setUpNavigation } from "./navigation.js";
import { setUpAnswer } from "./panels/answer.js";
import { setUpClassPanel } from "./panels/class-panel.js";
import { setUpHeader } from "./panels/header.js";
import { setUpSidebar } from "./panels/sidebar.js";
import { setUpTransport } from "./player/transport.js";
import { setUpQueue } from "./queue.js";
import { startSync } from "./sync.js";
import { setUpCaption } from "./timeline/caption.js";
import { setUpDrawing } from "./timeline/drawing.js";
import { setUpPointer } from "./timeline/pointer.js";

setUpMessages();
setUpEditing();
setUpNavigation();
setUpQueue();
setUpHeader();
setUpSidebar();
setUpClassPanel();
setUpAnswer();
setUpTransport();
setUpCaption();
setUpDrawing();
setUpPointer();
setUpKeyboard();
setUpTraining();
await startSync();
