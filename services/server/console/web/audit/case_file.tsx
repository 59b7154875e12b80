import type { Match } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { audit, log } from "../api/client";
import { useTask } from "../lib/load";
import { save } from "../lib/save";
import { Checkbox } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Card } from "../ui/layout";
import { Failure } from "../ui/states";

const KEY_FILE = "studio.pem";

export function CaseFile({ match }: { match: Match }) {
  const [anonymous, setAnonymous] = useState(false);
  const task = useTask();
  const name = `${match.match.replace(/[^\w.-]/g, "_")}.case`;
  const download = async (signal: AbortSignal) => {
    const parts: BlobPart[] = [];
    for await (const { data } of audit.exportCase({ match: match.match, anonymous }, { signal }))
      parts.push(data.slice());
    save(name, parts);
  };
  const downloadKey = async (signal: AbortSignal) => {
    const { keys } = await log.listSigningKeys({}, { signal });
    save(
      KEY_FILE,
      keys.map(({ pem }) => pem),
    );
  };
  return (
    <Card title="Case file">
      {match.finished ? (
        <>
          <p class="quiet">The whole match, signed. Anyone can check it with no server:</p>
          <pre>
            scoresheet case verify {name} --key {KEY_FILE}
          </pre>
          <Checkbox
            label="Leave out players and labels"
            checked={anonymous}
            onChange={setAnonymous}
          />
          <button aria-busy={task.busy} onClick={() => task.run(download)}>
            <Icon name="download" />
            Download the case file
          </button>
          <button onClick={() => task.run(downloadKey)}>
            <Icon name="download" />
            Download the public key
          </button>
          <Failure error={task.error} />
        </>
      ) : (
        <p class="quiet">A case file holds the seed. Come back when this match has ended.</p>
      )}
    </Card>
  );
}
