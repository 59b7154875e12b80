// Slips that plain JavaScript allows, and that would otherwise mean something else in silence.

import {
  create,
  type DescField,
  type DescMessage,
  type MessageInitShape,
  type MessageShape,
  toJson,
} from "@bufbuild/protobuf";

export function checkedSeat(seat: unknown): number {
  if (typeof seat === "number" && Number.isInteger(seat) && seat >= 0) return seat;
  const given = typeof seat === "string" ? JSON.stringify(seat) : String(seat);
  throw new TypeError(`seat must be a whole number from 0, not ${given}`);
}

/** Takes the options that are left when the known ones have been taken out. */
export function refuseUnknown(options: object): void {
  const [name] = Object.keys(options);
  if (name !== undefined) throw new TypeError(`there is no option ${name}`);
}

function checkField(field: DescField, value: unknown): void {
  if (value == null || field.fieldKind === "map") return;
  if (field.fieldKind === "list" && !Array.isArray(value)) {
    throw new TypeError(`${field.localName} must be an array`);
  }
  if (field.message) for (const item of [value].flat()) checkFields(field.message, item);
}

function checkFields(schema: DescMessage, init: object): void {
  for (const [name, value] of Object.entries(init) as [string, unknown][]) {
    if (name.startsWith("$") || value === undefined) continue;
    const member = schema.members.find(({ localName }) => localName === name);
    if (!member) throw new TypeError(`${schema.name} has no field ${name}`);
    if (member.kind === "field") {
      checkField(member, value);
    } else {
      const choice = value as { case?: string; value?: unknown };
      if (choice.case === undefined) continue;
      const field = member.fields.find(({ localName }) => localName === choice.case);
      if (!field) throw new TypeError(`${schema.name} has no ${name} ${choice.case}`);
      checkField(field, choice.value);
    }
  }
}

/**
 * `create` would drop a misspelt field, and Connect would report a message that it cannot write as
 * it reports a lost connection.
 */
export function checked<I extends DescMessage>(
  schema: I,
  init: MessageInitShape<I>,
): MessageShape<I> {
  checkFields(schema, init);
  const message = create(schema, init);
  toJson(schema, message);
  return message;
}
