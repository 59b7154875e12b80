import { useState } from "preact/hooks";
import { Form, TextField } from "./ui/fields";
import { Card, PageHead } from "./ui/layout";
import { Failure } from "./ui/states";

/** A header may hold nothing else, so the browser would not send it. */
const TOKEN = /^[!-~]+$/;

export function SignIn({ error, onToken }: { error: unknown; onToken: (token: string) => void }) {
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
    <div class="narrow">
      <PageHead title="Sign in" about="This server checks who is calling." />
      <Card title="Your token">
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
      </Card>
    </div>
  );
}
