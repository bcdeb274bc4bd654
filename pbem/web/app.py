"""Builds the Flask application: its routes, cookie settings and security headers."""

from flask import Flask, Request, Response, current_app, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import CSRFProtect

from pbem.host import Host
from pbem.resources import folder
from pbem.web import (
    account_settings,
    api,
    attachments,
    audit,
    board,
    board_picture,
    boxes,
    club,
    compression,
    drafts,
    errors,
    forks,
    game,
    game_page,
    host_page,
    idempotency,
    imports,
    lobby,
    mail_links,
    mail_setup,
    new_game,
    notes,
    pictures,
    plans,
    replay,
    seat_mail,
    sign_in,
    sketch_orders,
    sketches,
    templating,
    visitor,
    webhooks,
)

_SITE_PAGES = (
    lobby, club, new_game, sign_in, mail_links, mail_setup, account_settings, webhooks, host_page, boxes, drafts,
    pictures, imports,
)  # fmt: skip
_GAME_PAGES = (
    game, game_page, board, board_picture, attachments, notes, plans, sketches, sketch_orders, seat_mail, audit, replay,
    forks,
)  # fmt: skip
_CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    # The address of a page that a link opens holds a token.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class _SessionsOutsideApi(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return None if request.path.startswith("/api/") else super().open_session(app, request)


def create_app(host: Host) -> Flask:
    app = Flask(__name__, template_folder=folder("templates"))
    secure = host.base_url.startswith("https:")
    app.config.update(
        SECRET_KEY=host.session_secret,
        MAX_CONTENT_LENGTH=errors.MAX_REQUEST,
        MAX_FORM_MEMORY_SIZE=errors.MAX_REQUEST,
        # The prefix stops a neighbouring subdomain from planting a session whose CSRF token it knows.
        SESSION_COOKIE_NAME="__Host-pbem" if secure else "pbem",
        SESSION_COOKIE_SECURE=secure,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=visitor.COOKIE_LIFETIME,
        WTF_CSRF_TIME_LIMIT=None,
        # On https this would demand the Referer header that our own policy tells browsers not to send.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.extensions[visitor.HOST_EXTENSION] = host
    app.session_interface = _SessionsOutsideApi()
    # The API reads no cookie, so there is no authority for another site to borrow.
    csrf = CSRFProtect(app)
    csrf.exempt(api.routes)
    csrf.exempt(mail_links.routes)
    for part in (*_SITE_PAGES, *_GAME_PAGES, api):
        app.register_blueprint(part.routes)
    errors.install(app)
    templating.install(app)
    app.jinja_env.globals.update(open_registration=host.settings.open_registration, sends_mail=bool(host.settings.smtp))
    app.after_request(_add_security_headers)
    app.after_request(compression.compressed)
    idempotency.install(app, exempt=api.routes)  # which has the Idempotency-Key header
    return app


def _add_security_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _CONTENT_POLICY)
    response.headers.extend(_HEADERS)
    if current_app.config["SESSION_COOKIE_SECURE"]:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    if request.endpoint != "static":
        response.headers.setdefault("Cache-Control", "no-store")
    return response
