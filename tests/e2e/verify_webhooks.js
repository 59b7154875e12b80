// Checks deliveries with the Standard Webhooks project's own library. It reads a JSON object with a
// `secret` and `deliveries`, and prints their payloads, or fails.

import { readFileSync } from "node:fs";
import { Webhook } from "standardwebhooks";

const { secret, deliveries } = JSON.parse(readFileSync(0, "utf8"));
const webhook = new Webhook(secret);
process.stdout.write(
  JSON.stringify(deliveries.map(({ body, headers }) => webhook.verify(body, headers))),
);
