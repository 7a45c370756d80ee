import { TextInput, type TextInputProps } from "@mantine/core";
import { toLocalInput, toTimestamp } from "~/lib/time";

interface TimeInputProps extends Pick<TextInputProps, "label" | "aria-label" | "title" | "size"> {
  /** The field keeps its own text afterwards, since a half-typed time has no value. */
  defaultValue: string | number | null | undefined;
  /** Gets an RFC 3339 time, or "" once the field is cleared. */
  onChange: (time: string) => void;
}

/** A time, typed in the reader's zone and given out in UTC, so that a shared link means the same everywhere. */
export function TimeInput({ defaultValue, onChange, ...props }: TimeInputProps) {
  return (
    <TextInput
      {...props}
      type="datetime-local"
      max="9999-12-31T23:59"
      defaultValue={toLocalInput(defaultValue)}
      onChange={({ currentTarget: { value } }) => onChange(value && toTimestamp(value))}
    />
  );
}
