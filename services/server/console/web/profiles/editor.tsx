// The profile editor of every game: history, problems, library and sharing, around the game's form.

import { useEffect, useRef, useState } from "preact/hooks";
import { rules } from "../api/client";
import { gameOf } from "../games";
import { fieldName } from "../lib/format";
import { type JsonObject, pack, unpack } from "../lib/json";
import { shortcut, useKeys } from "../lib/keys";
import { useLoad } from "../lib/load";
import { Await } from "../ui/states";
import { CatalogueList } from "./catalogue_list";
import { GeneralForm } from "./general_form";
import { type History, useHistory } from "./history";
import { type Draft, Library, useHasLibrary, useLibrary } from "./library";
import { jumpTo, Problems } from "./problems";
import { type EditorActions, Toolbar } from "./toolbar";

interface Props extends EditorActions {
  version?: string;
  /** Unset, the game's default profile. */
  initial?: Draft;
  setup?: JsonObject;
  start?: JsonObject;
}

function useUndoKeys({ undo, redo }: History<Draft>): void {
  useKeys((event) => {
    if (shortcut(event) !== "z") return;
    event.preventDefault();
    (event.shiftKey ? redo : undo)?.();
  });
}

function Editing({ defaults, ...props }: Props & { defaults: JsonObject }) {
  const { game, version, setup = {}, start } = props;
  const { ProfileForm, nameField } = gameOf(game);
  const Form = ProfileForm ?? GeneralForm;
  const named = ({ name, profile }: Draft) => ({
    name: name || (ProfileForm && typeof profile.name === "string" ? profile.name : ""),
    profile,
  });
  const history = useHistory(named(props.initial ?? { name: "", profile: defaults }));
  const { name, profile } = history.value;
  useUndoKeys(history);

  const request = { game, version, profile: pack(profile), setup: pack(setup) };
  const verdict = useLoad(
    (signal) => rules.validateProfile(request, { signal }),
    [JSON.stringify(request)],
  );
  const valid = verdict.value?.valid ?? false;
  const saved = useLibrary();

  const onSaved = (draft: Draft) => {
    saved.reload();
    props.onSaved?.(draft);
  };

  const root = useRef<HTMLDivElement>(null);
  const [jump, setJump] = useState<{ path: string }>();
  useEffect(() => {
    if (root.current && jump) jumpTo(root.current, jump.path);
  }, [jump]);

  const change = (changed: JsonObject, field?: string) =>
    history.set({ name, profile: changed }, field);
  return (
    <div class="editor" ref={root} onFocusOut={history.seal}>
      <div class="editor-top">
        <Toolbar {...props} history={history} valid={valid} onSaved={onSaved} />
        <Problems
          verdict={verdict}
          nameOf={(path) => nameField?.(path, profile) ?? fieldName(path)}
          onFix={change}
          onJump={(path) => setJump({ path })}
        />
      </div>
      <Form
        profile={profile}
        defaults={defaults}
        setup={setup}
        start={start}
        saved={saved.value ?? []}
        jump={jump}
        onChange={change}
      />
      <aside class="stack">
        {useHasLibrary() && (
          <Library game={game} saved={saved} onLoad={(draft) => history.set(named(draft))} />
        )}
        {!ProfileForm && valid && (
          <div class="card">
            <CatalogueList game={game} version={version} profile={unpack(verdict.value?.profile)} />
          </div>
        )}
      </aside>
    </div>
  );
}

export function Editor(props: Props) {
  const { game, version } = props;
  const standard = useLoad(
    (signal) => rules.validateProfile({ game, version }, { signal }),
    [game, version],
  );
  return (
    <Await loaded={standard} what="the game's profile">
      {({ profile }) => <Editing {...props} defaults={unpack(profile)} />}
    </Await>
  );
}
