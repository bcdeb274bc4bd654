"""The host's set-up page, which is offered until the site sends mail."""

import threading

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from werkzeug import Response as BaseResponse

from pbem.errors import BadRequest, Misconfigured
from pbem.host import NO_SITE, PROVIDERS, Host, is_local
from pbem.setup import start_at_login as login
from pbem.setup.answers import CLIENT_ID_STEPS, LONGEST_ANSWER, OTHER, Answers
from pbem.setup.background import Attempt, Report, latest_report
from pbem.setup.backup_folder import usual_backup_folder
from pbem.setup.mail_trial import MailTrial
from pbem.web import visitor
from pbem.web.errors import form_refused
from pbem.web.visitor import current_host

routes = Blueprint("mail_setup", __name__)

_TYPED = ("address", "provider", "smtp", "imap", "user", "client_id")
"""Never `oauth_command`, by which a page could run any program."""


@routes.route("/host/mail", methods=["GET", "POST"])
def page() -> BaseResponse | str:
    visitor.expect_host("sets up mail")
    host = current_host()
    if not (host.settings.smtp or request.is_secure or host.base_url.startswith("https:") or is_local(request.url)):
        abort(
            403,
            "Your mail password would cross the network unencrypted. Open this page on the computer that pbem runs "
            'on, at 127.0.0.1, or run "pbem setup" there.',
        )
    if request.method == "POST":
        try:
            if not host.settings.smtp:
                _begin(host)
        except (BadRequest, Misconfigured) as error:
            return form_refused(error, _form(host, request.form.to_dict(), str(error)))
        return redirect(url_for(".page"), 303)
    report = latest_report(host)
    if host.settings.smtp:
        return render_template("pages/mail_trial.html", report=report if report and report.state == "done" else None)
    if report is None or request.args:
        return _form(host, request.args.to_dict())
    if report.state == "failed":
        return _form(host, report.typed, report.lines[-1][1])
    return Response(render_template("pages/mail_trial.html", report=report), headers={"Refresh": "3"})


def _form(host: Host, typed: dict[str, str], complaint: str = "") -> str:
    """First the address alone. Once that is known, what its provider needs."""
    provider, address = None, typed.get("address", "")
    if address:
        try:
            provider = Answers(address, typed.get("provider", "")).chosen_provider()
        except BadRequest as error:
            address, complaint = "", str(error)
    return render_template(
        "pages/mail_setup.html",
        typed=typed,
        complaint=complaint,
        choices={key: each.name for key, each in PROVIDERS.items()} | {OTHER: "Another provider"},
        ready=address and (provider or typed.get("provider")),
        unknown=address and not provider,
        provider=provider,
        client_id_steps=CLIENT_ID_STEPS,
        longest=LONGEST_ANSWER,
        offers_backups=not host.settings.backup_folder,
        backup_folder=usual_backup_folder(),
        offers_login=is_local(host.base_url) and login.can_start_at_login(host.settings.home),
    )


def _begin(host: Host) -> None:
    form, settings = request.form, host.settings
    typed = {name: form.get(name, "") for name in (*_TYPED, "backups", "login")}
    if max(map(len, typed.values())) > LONGEST_ANSWER:
        raise BadRequest(f"An answer can have at most {LONGEST_ANSWER} characters.")
    answers = Answers(password=form.get("password", ""), **{name: typed[name] for name in _TYPED})
    also = {"base_url": NO_SITE} if is_local(host.base_url) and not settings.base_url else {}
    trial = MailTrial(settings.home, answers, also)
    attempt = Attempt(host, Report(host.clock(), typed))
    threading.Thread(target=attempt.run, args=(trial,), name="mail set-up", daemon=True).start()
