// Line icons on a grid of 24.

const PATHS = {
  back: "M15 5l-7 7 7 7",
  close: "M6 6l12 12M18 6L6 18",
  coin: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 8v8",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  first: "M17 5l-7 7 7 7M6 5v14",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  forward: "M9 5l7 7-7 7",
  fork: "M7 4v16M7 14c0-5 10-2 10-10M14 6l3-3 3 3",
  heart: "M12 20C5 15 3 12 3 8.5a4.5 4.5 0 019-1 4.5 4.5 0 019 1c0 3.5-2 6.5-9 11.5z",
  last: "M7 5l7 7-7 7M18 5v14",
  link: "M10 14l4-4M8 11l-2.5 2.5a3.5 3.5 0 005 5L13 16M16 13l2.5-2.5a3.5 3.5 0 00-5-5L11 8",
  paste: "M8 5H5v16h14V5h-3M8 3h8v4H8z",
  pause: "M8 5v14M16 5v14",
  play: "M7 4.5v15l12-7.5z",
  plus: "M12 5v14M5 12h14",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 000 10h3",
  rules: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4v6M9 14v6",
  shield: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6z",
  stairs: "M3 6h5v5h5v5h5v5h3",
  star: "M12 3l2.8 5.9 6.2.8-4.6 4.4 1.2 6.4-5.6-3.1-5.6 3.1 1.2-6.4L3 9.7l6.2-.8z",
  tick: "M5 13l4.5 4.5L19 7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 010 10h-3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  onClick: (() => void) | undefined;
  disabled?: boolean;
  pressed?: boolean;
}) {
  return (
    <button
      type="button"
      class="square"
      title={props.label}
      aria-label={props.label}
      aria-pressed={props.pressed}
      // Unlike `disabled`, this lets the button keep the keyboard's focus.
      aria-disabled={props.disabled}
      onClick={() => props.disabled || props.onClick?.()}
    >
      <Icon name={props.icon} />
    </button>
  );
}
