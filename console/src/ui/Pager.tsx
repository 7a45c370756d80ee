import { Button, Group } from "@mantine/core";
import { useRouter } from "@tanstack/react-router";
import { useUrlState, withSearch } from "~/lib/url";

/**
 * Moves through a list a page at a time. The place is `after` in the URL, and each step
 * is an entry in the browser's history. Whatever changes a filter must clear `after`.
 */
export function Pager({ next, labels = ["Newest", "Older"] }: { next: string | undefined; labels?: [string, string] }) {
  const { history } = useRouter();
  const [params] = useUrlState();
  if (!next && !params.has("after")) return null;
  function go(after: string | undefined) {
    history.push(withSearch(history.location, { after }));
    document.querySelector("main")?.scrollTo(0, 0);
  }
  return (
    <Group component="nav" aria-label="Pages" gap="xs" justify="flex-end">
      <Button disabled={!params.has("after")} onClick={() => go(undefined)}>
        {labels[0]}
      </Button>
      <Button disabled={!next} onClick={() => go(next)}>
        {labels[1]}
      </Button>
    </Group>
  );
}
