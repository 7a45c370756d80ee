import classes from "./Segments.module.css";

interface SegmentsProps {
  label: string;
  /** Each choice's value, and what it is called. */
  choices: Record<string, string>;
  value: string | undefined;
  onChange: (value: string) => void;
}

/** Buttons of which at most one is on. Unlike radio buttons, moving through them by keyboard chooses nothing. */
export function Segments({ label, choices, value, onChange }: SegmentsProps) {
  return (
    <fieldset className={classes.segments} aria-label={label}>
      {Object.entries(choices).map(([choice, text]) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => {
            if (choice !== value) onChange(choice);
          }}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}
