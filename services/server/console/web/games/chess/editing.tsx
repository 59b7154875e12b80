// What the parts of the chess editor share.

import type { Profile } from "@proto/chess/v1/chess_pb";
import { IconButton } from "../../ui/icon";
import { type Modifiers, pasted, phrases } from "./modifiers";

export interface Editing {
  /** The profile itself, or the layer that is open. */
  profile: Profile;
  /** What the paths of its fields start with: "", or such as "layers[1].". */
  prefix: string;
  /** The custom modifiers of the profile and of all its layers. */
  customNames: string[];
  edit: (changes: Partial<Profile>, field?: string) => void;
  /** The editor's own clipboard, for rows and squares alike. */
  copied?: Modifiers;
  copy: (modifiers: Modifiers) => void;
}

export function EntryTools(props: {
  editing: Editing;
  entry: Modifiers;
  onPaste: (modifiers: Modifiers) => void;
  onRemove?: () => void;
}) {
  const { editing, entry, onRemove } = props;
  const { copied } = editing;
  return (
    <div class="row nowrap">
      <IconButton
        icon="copy"
        label="Copy"
        disabled={phrases(entry).length === 0}
        onClick={() => editing.copy(entry)}
      />
      <IconButton
        icon="paste"
        label="Paste"
        disabled={!copied}
        onClick={() => copied && props.onPaste(pasted(entry, copied))}
      />
      <IconButton icon="trash" label="Remove" disabled={!onRemove} onClick={onRemove} />
    </div>
  );
}
