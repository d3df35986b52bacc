"""Has `wechatpayv3` sign what we signed, read a notice, make one, and call the fake."""

import json
import os
import sys
import time
from base64 import b64encode
from unittest.mock import patch

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from requests.structures import CaseInsensitiveDict
from wechatpayv3 import WeChatPay, WeChatPayType
from wechatpayv3.utils import build_authorization, load_private_key, rsa_sign

asked = json.load(sys.stdin)
config = asked["config"]
client = WeChatPay(
    wechatpay_type=WeChatPayType.NATIVE,
    mchid=config["mchid"],
    private_key=config["private_key"],
    cert_serial_no=config["serial_no"],
    appid=config["app_id"],
    apiv3_key=config["api_v3_key"],
    notify_url="https://tickets.example/v1/notices/wechat",
    public_key=config["wechat_public_key"],
    public_key_id=config["wechat_public_key_id"],
)
client._core._gate_way = config["url"]
os.environ["no_proxy"] = "*"


def authorization(call):
    """With the time and the nonce that we chose."""
    ours = dict(pair.split("=", 1) for pair in call["authorization"].split(" ")[1].split(","))
    key, nonce = load_private_key(config["private_key"]), ours["nonce_str"].strip('"')
    with patch("time.time", return_value=int(ours["timestamp"].strip('"'))):
        return build_authorization(
            call["target"],
            call["method"],
            config["mchid"],
            config["serial_no"],
            key,
            call["body"],
            nonce,
        )


def notice_of(trade):
    nonce, kind, now = "0123456789ab", "transaction", str(int(time.time()))
    cipher = AESGCM(config["api_v3_key"].encode())
    sealed = cipher.encrypt(nonce.encode(), json.dumps(trade).encode(), kind.encode())
    resource = {
        "algorithm": "AEAD_AES_256_GCM",
        "ciphertext": b64encode(sealed).decode(),
        "nonce": nonce,
        "associated_data": kind,
    }
    event = {"event_type": "TRANSACTION.SUCCESS", "resource_type": "encrypt-resource"}
    body = json.dumps({**event, "resource": resource})
    key = load_private_key(asked["provider"]["private"])
    headers = {
        "wechatpay-signature": rsa_sign(key, f"{now}\n{nonce}\n{body}\n"),
        "wechatpay-signature-type": "WECHATPAY2-SHA256-RSA2048",
        "wechatpay-serial": config["wechat_public_key_id"],
        "wechatpay-timestamp": now,
        "wechatpay-nonce": nonce,
    }
    return {"headers": list(headers.items()), "body": body}


def read(notice):
    return client.callback(CaseInsensitiveDict(notice["headers"]), notice["body"])["resource"]


trade, bridge = read(asked["notice"]), asked["jsapi"]
notice = notice_of(trade)
answer = {
    "authorizations": [authorization(call) for call in asked["calls"]],
    "paySign": client.sign(
        [bridge[name] for name in ["appId", "timeStamp", "nonceStr", "package"]]
    ),
    "notice": notice,
    "read": read(notice),
    # The package raises if a reply is not rightly signed.
    "statuses": [
        client.pay("Tickets", "by-the-package", {"total": 100})[0],
        client.close("by-the-package")[0],
        client.query(out_trade_no="by-the-package")[0],
        client.refund(
            "refund-1",
            {"refund": 1, "total": trade["amount"]["total"], "currency": "CNY"},
            out_trade_no=trade["out_trade_no"],
        )[0],
    ],
}
json.dump(answer, sys.stdout)
