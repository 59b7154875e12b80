// The profile editor, as a way to write a patch.

import type { Ruleset } from "@proto/v1/rules_service_pb";
import { replay } from "../api/client";
import { useSession } from "../api/session";
import {
  childOf,
  isObject,
  type JsonObject,
  type JsonValue,
  merged,
  same,
  unpack,
} from "../lib/json";
import { useLoad } from "../lib/load";
import { Editor } from "../profiles/editor";
import { Dialog } from "../ui/layout";
import { Await } from "../ui/states";

/** What differs from `base` or is in the `earlier` patch. Each match keeps its other numbers. */
function patchFrom(base: JsonObject, profile: JsonObject, earlier?: JsonValue): JsonObject {
  return Object.fromEntries(
    Object.entries(profile).flatMap(([key, value]) => {
      const [was, named] = [childOf(base, key), childOf(earlier, key)];
      if (same(was, value) && named === undefined) return [];
      return [[key, isObject(was) && isObject(value) ? patchFrom(was, value, named) : value]];
    }),
  );
}

/** It starts from the newest match's profile, so that going back to a default is a change too. */
export function PatchEditor(props: {
  ruleset: Ruleset;
  patch: JsonObject;
  onPatch: (patch: JsonObject) => void;
  onClose: () => void;
}) {
  const { ruleset, patch, onClose } = props;
  const { name: game, version } = ruleset;
  const { may } = useSession();
  const newest = useLoad(
    async (signal) => {
      const request = { filter: { game, version }, newestFirst: true, pageSize: 1 };
      const [found] = may("ListMatches")
        ? (await replay.listMatches(request, { signal })).matches
        : [];
      if (!found) return unpack(ruleset.defaultProfile);
      return unpack((await replay.getState({ match: found.match }, { signal })).profile);
    },
    [game, version],
  );
  return (
    <Dialog title="Patch the newest match's profile" shape="wide" onClose={onClose}>
      <Await loaded={newest} what="the profile">
        {(base) => (
          <Editor
            game={game}
            initial={{ name: "", profile: merged(base, patch) }}
            use={{
              label: "Use this profile",
              run: ({ profile }) => {
                props.onPatch(patchFrom(base, profile, patch));
                onClose();
              },
            }}
            onCancel={onClose}
          />
        )}
      </Await>
    </Dialog>
  );
}
