import { Center } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { sessionQuery } from "~/api/session";
import { Failed } from "~/ui/States";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

/** Signing in happens at the address that was asked for, so a pasted link survives it. */
export function Root() {
  const session = useQuery(sessionQuery);
  if (session.data) return <Shell session={session.data} />;
  if (session.data === null) return <SignIn />;
  if (!session.error) return null;
  return (
    <Center component="main" mih="100dvh">
      <Failed error={session.error} retry={() => session.refetch()} />
    </Center>
  );
}
