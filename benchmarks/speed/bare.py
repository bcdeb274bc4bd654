"""The floor for orders: a Flask POST with one commit, on the server and the database that the site uses."""

import logging
import sys
from pathlib import Path

from flask import Flask, request
from sqlalchemy import insert
from waitress.server import create_server

from pbem.cli.http_server import THREADS
from pbem.cli.listening import listening, url_of
from pbem.store.database import Database
from pbem.store.tables import FactRow

_ADD = insert(FactRow)


def serve(home: Path) -> None:
    app, database = Flask(__name__), Database(home / "bare.db")

    @app.post("/")
    def add() -> dict[str, bool]:
        with database.write() as tx:
            tx.run(_ADD, name=request.headers["Idempotency-Key"], value=request.json["text"])
        return {"stored": True}

    @app.post("/session")
    def add_by_session() -> dict[str, bool]:
        """As such a route is usually written. Orders take the quicker way, so that one is their floor."""
        with database.write() as tx:
            tx.add(FactRow(name=request.headers["Idempotency-Key"], value=request.json["text"]))
        return {"stored": True}

    with listening("127.0.0.1", 0) as listener:
        server = create_server(app, sockets=[listener], threads=THREADS)
        print(f"serving on {url_of(listener)}", flush=True)
        server.run()


if __name__ == "__main__":
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    serve(Path(sys.argv[1]))
