// Labels as they are typed in a search.

/** A comma ends a value only where another name follows, and never within double quotes. */
const LABEL = /([^=]+)=\s*("(?:[^"\\]|\\["\\])*"|.*?)\s*(?:,(?=[^,=]+=)|$)/gy;

/** `a=1, b=two, three, c="x, y=z"` is three labels. */
export function labelsOf(text: string): Record<string, string> {
  const found = [...text.matchAll(LABEL)];
  if (text.trim() && found.length === 0)
    throw new Error(`Write the label "${text}" with its value, as in season=3.`);
  const unquoted = (value: string) => /^"(.*)"$/.exec(value)?.[1]?.replace(/\\(.)/g, "$1") ?? value;
  return Object.fromEntries(
    found.map(([, name = "", value = ""]) => [name.trim(), unquoted(value)]),
  );
}

export const labelText = (name: string, value: string) =>
  `${name}=${/,.*=|^["\s]|\s$/.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value}`;
