// One dispute: its history, and what support can add to it.

import { type Dispute, type DisputeEntry, DisputeEntryKind, Finding } from "@proto/v1/dispute_pb";
import { useState } from "preact/hooks";
import { audit, freshId, present, retrying } from "../api/client";
import { capital, time, wordFor } from "../lib/format";
import { useLoad, useTask } from "../lib/load";
import { href } from "../lib/route";
import { ReplayLink } from "../match/words";
import { Checkbox, Form, Select, TextArea } from "../ui/fields";
import { Card, Confirm } from "../ui/layout";
import { Await, Failure } from "../ui/states";
import { DisputeStatus } from "./disputes";

const FINDINGS: [Finding, string][] = [
  [Finding.UNSPECIFIED, "Choose one"],
  [Finding.REJECTED, "Rejected: the complaint is wrong"],
  [Finding.UPHELD, "Upheld: the complaint is right"],
  [Finding.INCONCLUSIVE, "Inconclusive: the record does not settle it"],
];

interface Props {
  dispute: Dispute;
  onChange: () => void;
}

/** Runs a call that changes the dispute. All are safe to repeat, and a refusal may mean news. */
function useChange({ dispute: { match, ticket }, onChange }: Props) {
  const task = useTask();
  const change = (call: (name: { match: string; ticket: string }) => Promise<unknown>) =>
    task.run((signal) => retrying(() => call({ match, ticket }), signal).finally(onChange));
  return { change, error: task.error };
}

function Entry({ entry, ...props }: Props & { entry: DisputeEntry }) {
  const { change, error } = useChange(props);
  const [asking, setAsking] = useState(false);
  const redact = () => change((name) => audit.redactDisputeNote({ ...name, entry: entry.entry }));
  return (
    <li>
      <div class="row">
        <b>{`${entry.entry}. ${capital(wordFor(DisputeEntryKind, entry.kind))}`}</b>
        <span class="quiet grow">{[entry.author, time(entry.at)].filter(Boolean).join(" · ")}</span>
        {entry.note && (
          <button class="link" onClick={() => setAsking(true)}>
            Redact
          </button>
        )}
      </div>
      {entry.note && <p class="note">{entry.note}</p>}
      {entry.redacted && <p class="quiet">Its text was removed.</p>}
      {entry.redacts > 0 && <p class="quiet">The text of entry {entry.redacts} was removed.</p>}
      <Failure error={error} />
      {asking && (
        <Confirm
          question="Remove this text for good?"
          consequence="The entry stays, and the history records who removed its text."
          yes="Remove it"
          onYes={redact}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}

/** A note's text. Its id makes a retry safe, and lets the next note repeat this one. */
function useNote() {
  const [{ note, noteId }, set] = useState({ note: "", noteId: "" });
  return { note, noteId, setNote: (text: string) => set({ note: text, noteId: freshId("note") }) };
}

function NewNote(props: Props) {
  const { change, error } = useChange(props);
  const { note, noteId, setNote } = useNote();
  return (
    <Form
      unsaved={note !== ""}
      onSubmit={() =>
        change((name) => audit.addDisputeNote({ ...name, note, noteId }).then(() => setNote("")))
      }
    >
      <TextArea label="New note" required value={note} onChange={setNote} />
      <Failure error={error} />
      <button>Add the note</button>
    </Form>
  );
}

function Resolution(props: Props) {
  const { change, error } = useChange(props);
  const [finding, setFinding] = useState(Finding.UNSPECIFIED);
  const [voidMatch, setVoidMatch] = useState(false);
  const { note, noteId, setNote } = useNote();
  const send = (call: Parameters<typeof change>[0]) =>
    change((name) => call(name).then(() => setNote("")));
  if (props.dispute.verdict) {
    if (!note) return null;
    return (
      <Card title="Someone else gave a verdict first">
        <Form
          unsaved
          onSubmit={() => send((name) => audit.addDisputeNote({ ...name, note, noteId }))}
        >
          <TextArea label="Reasoning" hint="Yours is not stored." value={note} onChange={setNote} />
          <Failure error={error} />
          <button>Add it as a note</button>
        </Form>
      </Card>
    );
  }
  return (
    <Card title="Give a verdict">
      <Form
        unsaved={note !== ""}
        onSubmit={() =>
          send((name) => audit.resolveDispute({ ...name, verdict: { finding, voidMatch }, note }))
        }
      >
        <Select label="Finding" value={finding} options={FINDINGS} onChange={setFinding} />
        <TextArea label="Reasoning" required value={note} onChange={setNote} />
        <Checkbox
          label="Void the match"
          hint="It ends if it is open, and never counts again."
          checked={voidMatch}
          onChange={setVoidMatch}
        />
        <Failure error={error} />
        <button class="primary" disabled={finding === Finding.UNSPECIFIED}>
          Resolve, for good
        </button>
      </Form>
    </Card>
  );
}

export function DisputePage({ match, ticket }: { match: string; ticket: string }) {
  const loaded = useLoad(
    async (signal) => present((await audit.getDispute({ match, ticket }, { signal })).dispute),
    [match, ticket],
  );
  return (
    <Await loaded={loaded} what="the dispute">
      {(dispute) => {
        const props = { dispute, onChange: loaded.reload };
        return (
          <>
            <div class="row">
              <h2 class="headline">{dispute.ticket}</h2>
              <DisputeStatus dispute={dispute} />
              <span>
                {" "}
                about <ReplayLink {...dispute} />
              </span>
              <a class="button push" href={href(["audit", "match"], { match })}>
                See the evidence
              </a>
            </div>
            <div class="table-top">
              <Card title="History">
                <ol class="history">
                  {dispute.entries.map((entry) => (
                    <Entry key={entry.entry} entry={entry} {...props} />
                  ))}
                </ol>
                <NewNote {...props} />
              </Card>
              <Resolution {...props} />
            </div>
          </>
        );
      }}
    </Await>
  );
}
