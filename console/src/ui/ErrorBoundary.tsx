import { Button } from "@mantine/core";
import { IconBug } from "@tabler/icons-react";
import { Component, type ReactNode, Suspense } from "react";
import { Empty } from "./States";

/** Waits for lazily loaded code, and keeps a crash from blanking the rest of the page. */
export class ErrorBoundary extends Component<{ fallback: ReactNode; children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    if (!this.state.error) return <Suspense fallback={this.props.fallback}>{this.props.children}</Suspense>;
    return (
      <Empty
        icon={IconBug}
        title="This view could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        If Argosy was just upgraded, reloading fetches the new console. The cause: {this.state.error.message}
      </Empty>
    );
  }
}
