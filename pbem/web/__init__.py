"""The site and the HTTP API."""

from pbem.web.app import create_app

__all__ = ["create_app"]
