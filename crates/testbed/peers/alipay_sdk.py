"""Has Alipay's own package check a link of ours, and make a link, a notice and a reply."""

import json
import sys
from urllib.parse import parse_qsl, urlencode, urlsplit

from alipay.aop.api.AlipayClientConfig import AlipayClientConfig
from alipay.aop.api.DefaultAlipayClient import DefaultAlipayClient
from alipay.aop.api.domain.AlipayTradePagePayModel import AlipayTradePagePayModel
from alipay.aop.api.domain.AlipayTradeWapPayModel import AlipayTradeWapPayModel
from alipay.aop.api.request.AlipayTradePagePayRequest import AlipayTradePagePayRequest
from alipay.aop.api.request.AlipayTradeWapPayRequest import AlipayTradeWapPayRequest
from alipay.aop.api.util.SignatureUtils import get_sign_content, sign_with_rsa2, verify_with_rsa
from Crypto.PublicKey import RSA

FLOWS = {
    "alipay.trade.page.pay": (AlipayTradePagePayModel, AlipayTradePagePayRequest),
    "alipay.trade.wap.pay": (AlipayTradeWapPayModel, AlipayTradeWapPayRequest),
}


def fields_of(query):
    return dict(parse_qsl(query))


def pkcs1(key):
    """The package reads no other form."""
    pem = f"-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----"
    return RSA.import_key(pem).export_key().decode()


def verify(fields, key):
    """Raises if the signature is wrong."""
    signed = {name: value for name, value in fields.items() if name != "sign"}
    return verify_with_rsa(key, get_sign_content(signed).encode(), fields["sign"])


asked = json.load(sys.stdin)
ours = fields_of(urlsplit(asked["link"]).query)
config = AlipayClientConfig()
config.server_url, config.app_id = asked["link"].split("?")[0], ours["app_id"]
config.app_private_key = pkcs1(asked["merchant"]["private"])
config.alipay_public_key = asked["provider"]["public"]
client = DefaultAlipayClient(config)

# The model drops each field that it does not know.
model, request = FLOWS[ours["method"]]
request = request(biz_model=model.from_alipay_dict(json.loads(ours["biz_content"])))
request.notify_url, request.return_url = ours["notify_url"], ours["return_url"]

provider_key = pkcs1(asked["provider"]["private"])
notice = asked["notice"]
signature = sign_with_rsa2(provider_key, get_sign_content(notice), "utf-8")
reply = json.dumps(asked["reply"], indent=1)
reply_signature = sign_with_rsa2(provider_key, reply, "utf-8")
reply = f'{{"alipay_trade_query_response":{reply},"sign":"{reply_signature}"}}'

answer = {
    "is_link_signed": verify(ours, asked["merchant"]["public"]),
    "is_call_signed": verify(asked["call"], asked["merchant"]["public"]),
    "link": client.page_execute(request, http_method="GET"),
    "notice": urlencode({**notice, "sign": signature, "sign_type": "RSA2"}),
    "reply": reply,
    # Its `execute` takes no port, so only the part that reads a reply is run.
    "read": json.loads(client._DefaultAlipayClient__parse_response(reply.encode())),
}
json.dump(answer, sys.stdout)
