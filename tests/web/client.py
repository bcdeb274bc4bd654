"""A client of the API that checks every answer against the OpenAPI document."""

from jsonschema import Draft202012Validator


class Api:
    def __init__(self, app, host, game):
        self.client, self.game = app.test_client(), game
        self.tokens = {seat: link.token for seat, link in host.all_links(game).items()}
        self.document = self.client.get("/api/v1/openapi.json").json

    def call(self, method, tail, seat, headers=(), **body):
        bearer = {"Authorization": f"Bearer {self.tokens.get(seat, seat)}"} if seat else {}
        url = f"/api/v1/games/{self.game}{tail}"
        response = self.client.open(url, method=method, headers=bearer | dict(headers), **body)
        answers = self.document["paths"]["/api/v1/games/{id}" + tail][method]["responses"]
        schema = answers.get(str(response.status_code), answers["default"])["content"][response.mimetype]["schema"]
        found = response.json if response.is_json else response.text
        Draft202012Validator(schema | {"components": self.document["components"]}).validate(found)
        if response.status_code >= 400:
            assert found["status"] == response.status_code
        return response

    def get(self, seat, tail="", **headers):
        return self.call("get", tail, seat, headers)

    def send(self, seat, text, key=None, **members):
        headers = {"Idempotency-Key": key} if key else {}
        return self.call("post", "/orders", seat, headers, json={"text": text, **members})
