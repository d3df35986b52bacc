"""Has Stripe's own package sign an event, check our parameters, or make a purchase's calls."""

import json
import os
import re
import sys
import typing

import stripe
from stripe.params import ChargeListParams, RefundCreateParams, RefundListParams
from stripe.params.checkout import (
    SessionCreateParams,
    SessionExpireParams,
    SessionRetrieveParams,
)

ENDPOINTS = {
    "POST /v1/checkout/sessions": SessionCreateParams,
    r"GET /v1/checkout/sessions/\w+": SessionRetrieveParams,
    r"POST /v1/checkout/sessions/\w+/expire": SessionExpireParams,
    "POST /v1/refunds": RefundCreateParams,
    "GET /v1/refunds": RefundListParams,
    "GET /v1/charges": ChargeListParams,
}


def sign(body, secret, theirs):
    """Also verifies `theirs`, which is the fake's signature."""
    stripe.Webhook.construct_event(body, theirs, secret)
    return stripe.WebhookSignature.generate_signature_header(body, secret)


def fits(kind, path, value):
    """Whether the type `kind` has a place for `value` at `path`."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Literal:
        return not path and value in inner
    if origin in (list, dict):
        return (
            bool(path)
            and (origin is dict or path[0].isdigit())
            and fits(inner[-1], path[1:], value)
        )
    if inner:
        # Each list of names also admits any text, for the names of later versions.
        has_names = any(typing.get_origin(choice) is typing.Literal for choice in inner)
        return any(
            fits(choice, path, value) for choice in inner if not (has_names and choice is str)
        )
    if isinstance(kind, type) and issubclass(kind, dict):
        scope = {**vars(typing), **vars(stripe), **vars(sys.modules[kind.__module__])}
        field = kind.__annotations__.get(path[0]) if path else None
        if field is None:
            return False
        holder = type("Holder", (), {"__annotations__": {"field": field}})
        return fits(typing.get_type_hints(holder, scope, scope)["field"], path[1:], value)
    return not path and {str: True, int: value.isdigit(), bool: value in ("true", "false")}.get(
        kind, False
    )


def misfits(requests):
    """The parameters that the package's types do not have."""
    found = []
    for line, parameters in requests:
        [kind] = [kind for pattern, kind in ENDPOINTS.items() if re.fullmatch(pattern, line)]
        for name, value in parameters.items():
            if not fits(kind, re.findall(r"\w+", name), value):
                found.append(name)
    return found


def call(url, key, calls):
    """Makes calls like ["refunds.create", ARGUMENTS...]. Gives each result's class, or its error's."""
    client = stripe.StripeClient(key, base_addresses={"api": url}, max_network_retries=0)
    results = []
    for name, *arguments in calls:
        method = client.v1
        for part in name.split("."):
            method = getattr(method, part)
        try:
            results.append(type(method(*arguments)).__name__)
        except stripe.StripeError as error:
            results.append(type(error).__name__)
    return results


os.environ["no_proxy"] = "127.0.0.1"
stripe.enable_telemetry = False
question = json.load(sys.stdin)
job = {"sign": sign, "misfits": misfits, "call": call}[question.pop("job")]
print(json.dumps(job(**question)))
