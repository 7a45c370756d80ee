import { Button } from "@mantine/core";
import { IconCompassOff } from "@tabler/icons-react";
import { createRootRoute, createRoute, createRouter, Link, Navigate } from "@tanstack/react-router";
import { parseSearch, stringifySearch } from "~/lib/url";
import { ErrorBoundary } from "~/ui/ErrorBoundary";
import { Page } from "~/ui/Page";
import { Empty, Loading } from "~/ui/States";
import { routes } from "./features";
import { Root } from "./Root";

function NotFound() {
  return (
    <Page title="Page not found">
      <Empty
        icon={IconCompassOff}
        title="There is no page at this address"
        action={
          <Button component={Link} to="/">
            Go to the overview
          </Button>
        }
      >
        The link may be mistyped, or from another version of Argosy.
      </Empty>
    </Page>
  );
}

const root = createRootRoute({ component: Root, notFoundComponent: NotFound });

const pages = routes.map(({ path, component: Component }) =>
  createRoute({
    getParentRoute: () => root,
    path,
    component: () => (
      <ErrorBoundary fallback={<Loading rows={8} inset />}>
        <Component />
      </ErrorBoundary>
    ),
  }),
);

// The server sends a spent sign-in link here. Root shows the form until someone is signed in.
const signedIn = createRoute({
  getParentRoute: () => root,
  path: "/sign-in",
  component: () => <Navigate to="/" replace />,
});

export const router = createRouter({
  routeTree: root.addChildren([...pages, signedIn]),
  basepath: new URL(document.baseURI).pathname,
  parseSearch,
  stringifySearch,
});

/** Starts on the page's code and data. Rendering would ask for the session, the code and the data in turn. */
export function prefetchPage() {
  const { pathname, searchStr } = router.latestLocation;
  const paths = router.matchRoutes(pathname, {}).map((match) => match.fullPath);
  const route = routes.find(({ path }) => path === paths.at(-1));
  route?.component.preload?.().catch(() => {}); // rendering tries again, and shows the failure
  route?.prefetch?.(new URLSearchParams(searchStr));
}
