"""Lines by which a run's processes tell the command `run` how far they are."""

import json
import os
from typing import Any

#: Set by a command that reads these lines. It is also how each begins.
LISTENING = "ACTIONWORDS_EVENTS"


def tell(event: str, **facts: Any) -> bool:
    """Print an event if anyone listens, and say whether."""
    if listening := LISTENING in os.environ:
        print(f"{LISTENING} {json.dumps({'event': event, **facts})}\n", end="", flush=True)
    return listening
