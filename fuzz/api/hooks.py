"""Gives most generated requests the names of things that exist, so that they get past a 404."""

import os
import random
import uuid
from datetime import datetime, timedelta

import requests
import schemathesis

URL, SECRET = os.environ["ONSALE_URL"], os.environ["ONSALE_SECRET"]
dice = random.Random(0)
http = requests.Session()
http.trust_env = False
# It rests for longer than the server keeps a connection.
http.headers["Connection"] = "close"


def call(path, body=None):
    headers = {"Authorization": f"Bearer {SECRET}"}
    reply = http.request("GET" if body is None else "POST", URL + path, json=body, headers=headers)
    reply.raise_for_status()
    return reply.json()


NOW = call("/v1/time")["now"]
DATE = (datetime.fromisoformat(NOW) + timedelta(days=3)).date().isoformat()
RUN = call(f"/v1/journeys?from=BJN&to=SHQ&date={DATE}")["journeys"][0]["offer"]
WISHES = [
    {"offer": "concert", "class": "stalls"},
    {"offer": "flash", "class": "pair"},
    {"offer": RUN, "class": "second", "from": "BJN", "to": "SHQ"},
]


def form():
    number = uuid.uuid4().int % 10**8
    person = {"name": "Li Wei", "document": {"type": "passport", "number": f"E{number:08}"}}
    return dice.choice(WISHES) | {
        "form_id": uuid.uuid4().hex,
        "issued_at": call("/v1/time")["now"],
        "secret": SECRET,
        "contact": {"name": "Li Wei", "phone": f"+86138{number:08}"},
        "attendees": [person],
    }


def order():
    """Its number and its payment, which has succeeded two times in three."""
    number = call("/v1/orders", form())["order"]
    payment = call(f"/v1/orders/{number}/confirm", {"method": "test"})["payment"]
    if dice.random() < 2 / 3:
        call(f"/v1/test/payments/{payment}/succeed", {})
    return number, payment


ORDERS, PAYMENTS = zip(*(order() for _ in range(30)), strict=True)
OFFERS = ["concert", "flash", "marathon", "tour", "aurora-shanghai", "service.1001", RUN]
BY_NAME = {
    "class": ["stalls", "second", "pair", "premium"],
    "date": [DATE],
    "encoding": ["UTF-8", "GB18030"],
    "method": ["test"],
    "offer": OFFERS,
    "offers": [["concert"], [RUN]],
    "payment": PAYMENTS,
    "provider": ["test", "cash", "bank", "stripe"],
    "seller": ["default", "railway"],
    "station": ["BJN"],
}
# What `{id}` is, by a part of the path. Only one offer is called off.
IDS = {
    "/call-off": ["museum"],
    "/draws/": ["marathon", "final"],
    "/exams/": ["service"],
    "/offers/": OFFERS,
    "/order": ORDERS,
    "/rooms/": ["tour"],
}


def known(path):
    is_report = "/export/" in path or "/reconcile" in path
    ends = {"from": [NOW[:10]], "to": [DATE]} if is_report else {"from": ["BJN"], "to": ["SHQ"]}
    ids = next((ids for part, ids in IDS.items() if part in path), None)
    return BY_NAME | ends | ({"id": ids} if ids else {})


@schemathesis.hook
def before_call(context, case, kwargs):
    if dice.random() < 1 / 4:
        return
    names = known(case.path)
    for fields in [case.path_parameters, case.query, case.body]:
        if isinstance(fields, dict):
            fields.update({name: dice.choice(names[name]) for name in fields if name in names})
    if isinstance(case.body, dict) and case.path == "/v1/orders":
        # A sound form with one generated field.
        fields = list(case.body.items())
        case.body = form() | dict(dice.sample(fields, min(1, len(fields))))
