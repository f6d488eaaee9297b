"""What a whole run shares. Under xdist, the process that starts the workers reads only this one."""

import contextlib
import os

from e2e import wine


def pytest_configure(config):
    if "PYTEST_XDIST_WORKER" not in os.environ:  # Workers inherit the server's environment.
        services = contextlib.ExitStack()
        services.enter_context(wine.serving())
        config.add_cleanup(services.close)
