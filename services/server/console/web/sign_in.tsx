import { equals } from "@bufbuild/protobuf";
import { GetCallerResponseSchema } from "@proto/v1/access_service_pb";
import { useLayoutEffect, useState } from "preact/hooks";
import { access } from "./api/client";
import { useSession } from "./api/session";
import { storeToken } from "./api/token";
import { ASK_AGAIN, cameByLink, LINK_EXPIRED } from "./expired_link";
import { useTask } from "./lib/load";
import { TOKEN_REFUSED, TOKEN_RENEWED } from "./lib/recovery";
import { mayDiscard } from "./lib/unsaved";
import { Form, TextField } from "./ui/fields";
import { Card, Dialog, PageHead } from "./ui/layout";
import { Failure } from "./ui/states";

/** A header may hold nothing else, so the browser would not send it. */
const TOKEN = /^[!-~]+$/;

interface Props {
  error?: unknown;
  onToken: (token: string) => void;
}

function TokenForm({ error, onToken }: Props) {
  const [text, setText] = useState("");
  const [malformed, setMalformed] = useState<Error>();
  const submit = () => {
    const token = text.trim().replace(/^Bearer /i, "");
    if (!TOKEN.test(token)) {
      setMalformed(new Error("That is not a token. Paste it whole, with nothing around it."));
      return;
    }
    setMalformed(undefined);
    onToken(token);
  };
  return (
    <Form onSubmit={submit}>
      <Failure error={malformed ?? error} />
      <TextField
        label="Token"
        type="password"
        hint="It is kept until you close this tab."
        required
        value={text}
        onChange={setText}
      />
      <button class="primary">Sign in</button>
      <p class="quiet">Ask whoever runs the server for one. They make it like this:</p>
      <pre>{"scoresheet token --key KEY_FILE \\\n  --role support --subject YOUR_NAME"}</pre>
    </Form>
  );
}

export function SignIn(props: Props) {
  return (
    <div class="narrow">
      <PageHead title="Sign in" about="This server checks who is calling." />
      <Card title="Your token">
        <TokenForm {...props} />
      </Card>
    </div>
  );
}

/** Asks for a token over the page, which stays as it is unless the new token is someone else's. */
export function SignInAgain({ onToken }: Props) {
  const { caller } = useSession();
  const [open, setOpen] = useState(false);
  const task = useTask();
  useLayoutEffect(() => {
    const abort = new AbortController();
    addEventListener(TOKEN_REFUSED, () => setOpen(true), abort);
    return () => abort.abort();
  }, []);

  const renew = (token: string) =>
    task.run(async (signal) => {
      const headers = { Authorization: `Bearer ${token}` };
      const next = await access.getCaller({}, { signal, headers });
      if (equals(GetCallerResponseSchema, caller, { ...next, expiresAt: caller.expiresAt })) {
        storeToken(token);
        setOpen(false);
        dispatchEvent(new Event(TOKEN_RENEWED));
      } else if (mayDiscard()) {
        onToken(token);
      }
    });
  if (!open) return null;
  if (cameByLink()) {
    return (
      <Dialog title={LINK_EXPIRED} onClose={() => setOpen(false)}>
        <p>{ASK_AGAIN}</p>
      </Dialog>
    );
  }
  return (
    <Dialog title="Sign in again" onClose={() => setOpen(false)}>
      <p>Your token is no longer accepted. What you have typed stays on the page.</p>
      <TokenForm error={task.error} onToken={renew} />
    </Dialog>
  );
}
