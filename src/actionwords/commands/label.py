"""The command `actionwords label`, which serves the labelling app and opens it in a browser."""

import threading
import webbrowser
from pathlib import Path

from actionwords.app.project import Project
from actionwords.app.web.server import Server, listen
from actionwords.commands.common import note
from actionwords.support.wording import counted


def label(folder: Path, port: int, no_browser: bool) -> None:
    """Print the app's address on standard output, and serve the app until Ctrl-C."""
    with listen(port) as listener, Project(folder) as project:
        server, events = Server(project, listener), project.store.files.paths[0]
        for reason in project.folder.unusable.values():
            note(f"Warning: {reason}")
        note(f"Found {counted(len(project.folder.videos), 'video')}. Edits are saved in {events}.")
        note("Open this address, and keep it to yourself. Ctrl-C stops the app.")
        print(server.address, flush=True)
        if not no_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        server.run()
