"""The club's pages. Each file adds its own blueprint to this one, so their endpoints begin with `club.`."""

from flask import Blueprint

from pbem.web.club import challenges, membership, records, tournaments

routes = Blueprint("club", __name__, url_prefix="/club")
routes.register_blueprint(membership.routes)
routes.register_blueprint(records.routes)
routes.register_blueprint(challenges.routes)
routes.register_blueprint(tournaments.routes)
