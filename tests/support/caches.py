"""Lets the tests of one process share what the libraries compile.

A server compiles its SQL, routes and templates once. Each test opens a host and a site of its own, and would spend a
third of its time compiling them again. Only code is shared, and each cache's key holds all that the code is made from.
"""

from functools import partial

from flask import Flask
from jinja2 import BytecodeCache
from sqlalchemy import create_engine
from sqlalchemy.engine.default import DefaultDialect
from werkzeug.routing import Rule

from pbem.store import postgresql, sqlite


def share_compiled_code(patch):
    _share_statements(patch)
    _share_url_builders(patch)
    patch.setattr(Flask, "jinja_options", {"bytecode_cache": _Templates()})


def _share_statements(patch):
    """A statement is cached under its engine's dialect object, so two dialects of one kind must count as equal."""
    patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other))
    patch.setattr(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect)))
    for backend in (sqlite, postgresql):
        patch.setattr(backend, "create_engine", partial(create_engine, execution_options={"compiled_cache": {}}))


def _share_url_builders(patch):
    """Werkzeug compiles two functions for each route, and has no setting that caches them."""
    builders, compile_builder = {}, Rule._compile_builder

    def builder_for(rule, append_unknown):
        key = rule.rule, rule.subdomain, rule.host, rule.merge_slashes, repr(rule.defaults), append_unknown
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    patch.setattr(Rule, "_compile_builder", builder_for)


class _Templates(BytecodeCache):
    def __init__(self):
        self._compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self._compiled.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._compiled[bucket.key, bucket.checksum] = bucket.code
