import { Button, Group } from "@mantine/core";
import { useRouter } from "@tanstack/react-router";
import { parseSearch, stringifySearch, useUrlState } from "~/lib/url";

/**
 * Moves through a list that is read from the newest. The place is `after` in the URL, and each step
 * is an entry in the browser's history. Whatever changes a filter must clear `after`.
 */
export function Pager({ next }: { next: string | undefined }) {
  const { history } = useRouter();
  const [params] = useUrlState();
  if (!next && !params.has("after")) return null;
  function go(after: string | undefined) {
    const { pathname, search } = history.location;
    history.push(pathname + stringifySearch({ ...parseSearch(search), after }));
    document.querySelector("main")?.scrollTo(0, 0);
  }
  return (
    <Group component="nav" aria-label="Pages" gap="xs" justify="flex-end">
      <Button disabled={!params.has("after")} onClick={() => go(undefined)}>
        Newest
      </Button>
      <Button disabled={!next} onClick={() => go(next)}>
        Older
      </Button>
    </Group>
  );
}
