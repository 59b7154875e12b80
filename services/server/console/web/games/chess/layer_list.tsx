// The profiles that are stacked under this one, and the choice of which to edit.

import { create } from "@bufbuild/protobuf";
import { type Profile, ProfileSchema } from "@proto/chess/v1/chess_pb";
import type { SavedProfile } from "@proto/v1/library_service_pb";
import { useRef } from "preact/hooks";
import { typed } from "../../lib/json";
import { useTask } from "../../lib/load";
import { loadProfile } from "../../profiles/library";
import { optionsOrAny, Select, TextField } from "../../ui/fields";
import { Icon, IconButton } from "../../ui/icon";
import { Card } from "../../ui/layout";
import { Failure } from "../../ui/states";
import { layerName } from "./modifiers";

const MOST_LAYERS = 4;

export function LayerList(props: {
  layers: Profile[];
  saved: SavedProfile[];
  /** The index of the layer being edited. Unset, it is the profile's own entries. */
  open?: number;
  onOpen: (index?: number) => void;
  onChange: (layers: Profile[], field?: string) => void;
}) {
  const { layers, open, onOpen, onChange } = props;
  const loading = useTask();
  const names = props.saved.filter(({ game }) => game === "chess").map(({ name }) => name);

  const latest = useRef(props); // The form may be edited while a profile loads.
  latest.current = props;

  // Layers do not nest, so those of a saved profile go under it.
  const stack = (name: string) =>
    loading.run(async (signal) => {
      const top = typed(ProfileSchema, (await loadProfile(name, signal)).profile);
      latest.current.onChange([
        ...latest.current.layers,
        ...top.layers,
        { ...top, name, layers: [] },
      ]);
    });
  const rearrange = (changed: Profile[], opened?: number) => {
    onChange(changed);
    onOpen(opened);
  };

  const row = (layer: Profile, index: number) => (
    <li
      key={index}
      class="row nowrap"
      aria-label={layerName(layer, index)}
      data-path={`layers[${index}]`}
    >
      <TextField
        label="Layer's name"
        class="unlabelled grow"
        placeholder={layerName(layer, index)}
        value={layer.name}
        onChange={(name) => onChange(layers.with(index, { ...layer, name }), `layer ${index}`)}
      />
      <button aria-pressed={open === index} onClick={() => onOpen(index)}>
        Edit
      </button>
      <button
        disabled={index === layers.length - 1}
        onClick={() => rearrange(layers.toSpliced(index, 1).toSpliced(index + 1, 0, layer))}
      >
        Raise
      </button>
      <IconButton
        icon="trash"
        label="Remove"
        onClick={() => rearrange(layers.toSpliced(index, 1))}
      />
    </li>
  );
  const full = layers.length >= MOST_LAYERS;
  return (
    <Card
      title="Layers"
      tools={
        <button
          disabled={full}
          onClick={() => rearrange([...layers, create(ProfileSchema)], layers.length)}
        >
          <Icon name="plus" />
          Add a layer
        </button>
      }
    >
      {layers.length === 0 ? (
        <p class="quiet">
          Stack up to {MOST_LAYERS} profiles under this one. Their modifiers combine.
        </p>
      ) : (
        <ul class="stack tight" data-path="layers">
          <li>
            <button aria-pressed={open === undefined} onClick={() => onOpen()}>
              Edit the profile's own entries
            </button>
          </li>
          {layers.map(row).toReversed()}
        </ul>
      )}
      {names.length > 0 && !full && (
        <Select
          label="Stack a saved profile"
          value=""
          options={optionsOrAny(names, (name) => name, "Choose one")}
          onChange={stack}
        />
      )}
      <Failure error={loading.error} />
    </Card>
  );
}
