"""Says for each delivery whether the `standardwebhooks` package accepts it under a secret."""

import json
import sys

from standardwebhooks import Webhook, WebhookVerificationError


def is_accepted(secret, delivery):
    try:
        Webhook(secret).verify(delivery["body"], delivery["headers"])
    except WebhookVerificationError:
        return False
    return True


question = json.load(sys.stdin)
json.dump([is_accepted(question["secret"], one) for one in question["deliveries"]], sys.stdout)
