import { Button, PasswordInput, Stack } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "~/api/client";
import { queryClient } from "~/api/queryClient";
import { useUrlState } from "~/lib/url";
import { Logo } from "~/ui/Logo";
import { Notice, Refusal } from "~/ui/Notice";
import classes from "./SignIn.module.css";

export function SignIn() {
  useDocumentTitle("Sign in · Argosy");
  const [params] = useUrlState();
  const [token, setToken] = useState("");
  const signIn = useMutation({
    mutationFn: () => answer(api.POST("/session", { body: { token: token.trim() } })),
    // What was cached may belong to whoever was signed in before.
    onSuccess: () => queryClient.resetQueries(),
  });
  return (
    <main className={classes.page}>
      <div className={classes.card}>
        <Logo size={44} />
        <h1>Sign in to Argosy</h1>
        <p className="muted">Open the sign-in link that the server printed, or paste a token.</p>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate();
          }}
        >
          <Stack gap="sm">
            {params.get("error") === "link" && signIn.isIdle && (
              <Notice tone="warn">
                That sign-in link has been used or has expired. Run <code>argosy console</code> for a new one, or paste
                a token.
              </Notice>
            )}
            <PasswordInput
              label="Token"
              autoFocus
              required
              withAsterisk={false}
              autoComplete="current-password"
              value={token}
              onChange={(event) => setToken(event.currentTarget.value)}
            />
            <Refusal error={signIn.error} />
            <Button type="submit" variant="filled" size="sm" loading={signIn.isPending}>
              Sign in
            </Button>
          </Stack>
        </form>
        <p className="muted">
          This is Argosy's own token, not Argo CD's. The first one is <code>ARGOSY_ADMIN_TOKEN</code>, if the server was
          started with it.
        </p>
      </div>
    </main>
  );
}
