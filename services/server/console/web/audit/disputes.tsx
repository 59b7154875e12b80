// Lists of disputes, and opening one.

import { type Dispute, type DisputeState, Finding } from "@proto/v1/dispute_pb";
import { useState } from "preact/hooks";
import { audit, freshId, retrying } from "../api/client";
import { capital, time, wordFor } from "../lib/format";
import { usePages, useTask } from "../lib/load";
import { go, href } from "../lib/route";
import { ReplayLink } from "../match/words";
import { Form, NumberField, TextArea, TextField } from "../ui/fields";
import { Card, type Column, Table, Tag } from "../ui/layout";
import { Await, Empty, Failure, More } from "../ui/states";

const PAGE_SIZE = 50;
const EXCERPT = 90;

const disputeHref = (match: string, ticket: string) =>
  href(["audit", "dispute"], { match, ticket });

export function DisputeStatus({ dispute: { verdict } }: { dispute: Dispute }) {
  if (!verdict) return <Tag tone="warn">Open</Tag>;
  return (
    <span class="row">
      <Tag tone="good">{capital(wordFor(Finding, verdict.finding))}</Tag>
      {verdict.voidMatch && <Tag tone="bad">Match void</Tag>}
    </span>
  );
}

const excerpt = (text = "") => (text.length > EXCERPT ? `${text.slice(0, EXCERPT)}…` : text);

const COLUMNS: Column<Dispute>[] = [
  {
    name: "Ticket",
    cell: ({ match, ticket }) => (
      <a class="id" href={disputeHref(match, ticket)}>
        {ticket}
      </a>
    ),
  },
  { name: "About", cell: (dispute) => <ReplayLink {...dispute} /> },
  { name: "Complaint", cell: ({ entries }) => excerpt(entries[0]?.note) },
  { name: "State", cell: (dispute) => <DisputeStatus dispute={dispute} /> },
  { name: "Opened", cell: ({ openedAt }) => <time class="quiet">{time(openedAt)}</time> },
];

export function DisputeList(props: { match?: string; ticket?: string; state?: DisputeState }) {
  const list = usePages(
    (cursor, signal) => audit.listDisputes({ ...props, cursor, pageSize: PAGE_SIZE }, { signal }),
    (reply) => reply.disputes,
    [props.match, props.ticket, props.state],
  );
  const none = props.match ? (
    <p class="quiet">Nobody has disputed this match.</p>
  ) : (
    <Empty title="No dispute fits">
      To open one, <a href="#/matches">find its match</a> and press Audit.
    </Empty>
  );
  return (
    <Card title="Disputes">
      <Await loaded={list} what="the disputes">
        {(disputes) =>
          disputes.length ? <Table label="Disputes" rows={disputes} columns={COLUMNS} /> : none
        }
      </Await>
      <More list={list} />
    </Card>
  );
}

export function NewDispute(props: { match: string; turn?: number }) {
  const { match } = props;
  const [ticket, setTicket] = useState("");
  const [turn, setTurn] = useState(props.turn);
  const [note, setNote] = useState("");
  const task = useTask();
  const open = async (signal: AbortSignal) => {
    if (turn !== undefined && (turn < 0 || turn >= 2 ** 32))
      throw new Error("Give a turn of this match, or none.");
    const { dispute } = await retrying(
      () => audit.openDispute({ match, ticket: ticket.trim(), turn, note }, { signal }),
      signal,
    );
    // The server takes an opening for a retry if the ticket's own has been redacted.
    if (dispute?.entries[0]?.redacted) {
      const request = { match, ticket: ticket.trim(), note, noteId: freshId("note") };
      await retrying(() => audit.addDisputeNote(request, { signal }), signal);
    }
    setNote("");
    go(disputeHref(match, ticket.trim()));
  };
  return (
    <Card title="Open a dispute">
      <Form unsaved={note !== ""} onSubmit={() => task.run(open)}>
        <div class="pairs">
          <TextField label="Ticket" required value={ticket} onChange={setTicket} />
          <NumberField label="Turn, if any" value={turn} onChange={setTurn} />
        </div>
        <TextArea label="Complaint" required value={note} onChange={setNote} />
        <Failure error={task.error} />
        <button class="primary" aria-busy={task.busy}>
          Open the dispute
        </button>
      </Form>
    </Card>
  );
}
