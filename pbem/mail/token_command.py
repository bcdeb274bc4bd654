"""Runs the host's own program for an OAuth access token. Nothing that it prints is ever shown or logged."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pbem.mail.login_errors import NoToken
from pbem.threads import in_thread

COMMAND_SECONDS = 20
LONGEST_TOKEN = 12_000
"""Microsoft's are the longest, at a few thousand characters."""

_TRY_IT = "Run it in a terminal, as the user who runs pbem, to see why."


def token_from(command: Sequence[str]) -> str:
    """The first line that the program prints."""
    program, *arguments = map(os.path.expanduser, command)
    try:
        process = subprocess.Popen(
            [shutil.which(program) or program, *arguments],
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that it asks nothing at our terminal, and its children can be ended with it
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # on Windows it would open one each time
        )
    except OSError as error:
        raise NoToken(f"PBEM_OAUTH_COMMAND cannot be run: {error.strerror}. Give the program's full path.") from None
    # Not `communicate`, which takes output of any size, and waits for any agent that the program leaves running.
    assert process.stdout
    first_line = in_thread(partial(process.stdout.readline, 2 * LONGEST_TOKEN))
    deadline = time.monotonic() + COMMAND_SECONDS
    with process:
        try:
            line = first_line.result(COMMAND_SECONDS).decode("utf-8-sig", "replace").strip()
            if len(line) > LONGEST_TOKEN:
                raise NoToken(f"PBEM_OAUTH_COMMAND printed over {LONGEST_TOKEN:,} characters, which is no token.")
            status = process.wait(deadline - time.monotonic())
        except (TimeoutError, subprocess.TimeoutExpired):
            raise NoToken(f"PBEM_OAUTH_COMMAND did not finish in {COMMAND_SECONDS} s. {_TRY_IT}") from None
        finally:
            if process.returncode is None:
                _end(process)
    if status:
        raise NoToken(f"PBEM_OAUTH_COMMAND failed with status {status}. It may need a new sign-in. {_TRY_IT}")
    if not re.fullmatch(r"[!-~]+", line) or line[0] in '{["':
        raise NoToken(f"PBEM_OAUTH_COMMAND must print an access token alone on its first line, and did not. {_TRY_IT}")
    return line


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
