"""An SMTP server on loopback, until its input closes. It prints each mail as a line of JSON.

It takes a port, `tls`, `starttls` or `none`, and the folder with its certificate. Over TLS it asks
for the login `tickets` with the password `open-sesame`.
"""

import json
import ssl
import sys
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

port, security, folder = sys.argv[1:]


class Inbox:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return f"550 5.1.1 <{address}> is unknown here"
        if address.startswith("full"):
            return f"452 4.2.2 <{address}> is over its quota"
        if address.startswith("throttled"):
            return "550 Connection frequency limited"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.strict)
        taken = {
            "to": envelope.rcpt_tos,
            "headers": [[name, str(value)] for name, value in mail.items()],
            "text": mail.get_content().replace("\r\n", "\n"),
        }
        print(json.dumps(taken), flush=True)
        return "250 OK"


def check_login(server, session, envelope, mechanism, login):
    is_known = (login.login, login.password) == (b"tickets", b"open-sesame")
    return AuthResult(success=is_known, handled=False)


options = {}
if security != "none":
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(f"{folder}/server.crt", f"{folder}/server.key")
    options = {"authenticator": check_login, "auth_required": True}
    if security == "tls":
        # It counts only STARTTLS as encryption.
        options |= {"ssl_context": context, "auth_require_tls": False}
    else:
        options |= {"tls_context": context, "require_starttls": True}

controller = Controller(
    Inbox(), hostname="127.0.0.1", port=int(port), server_hostname="localhost", **options
)
controller.start()
print("ready", flush=True)
sys.stdin.read()
controller.stop()
