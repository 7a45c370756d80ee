import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { problemOf } from "~/api/errors";
import { notifyFailure } from "~/lib/notify";

interface ActionOptions<Body, Reply> {
  /** Names it in a failure that comes after its dialog has closed, as in "The sync of shop". */
  subject: string;
  send: (body: Body & { idempotencyKey: string }) => Promise<Reply>;
  /** With `open` false the dialog has gone, so tell the outcome and leave the person where they are. */
  onDone: (reply: Reply, open: boolean) => void;
  onFailed?: (error: Error, body: Body) => void;
}

// crypto.randomUUID is missing from a page that is served over plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The request of a dialog that acts on the fleet. It is done once, and its outcome is always shown. */
export function useAction<Body, Reply>({ subject, send, onDone, onFailed }: ActionOptions<Body, Reply>) {
  const open = useRef(true);
  useEffect(() => {
    open.current = true;
    return () => {
      open.current = false;
    };
  }, []);

  // A second click can come before the button is drawn as busy.
  const sending = useRef(false);
  // Until Argosy has answered, another try at the same request has the same key.
  const unanswered = useRef<{ body: string; key: string }>(undefined);
  const request = useMutation({
    mutationFn: (body: Body) => {
      const text = JSON.stringify(body);
      if (unanswered.current?.body !== text) unanswered.current = { body: text, key: newKey() };
      return send({ ...body, idempotencyKey: unanswered.current.key });
    },
    onSuccess: (reply) => onDone(reply, open.current),
    onError: (error, body) => {
      sending.current = false;
      if (problemOf(error)) unanswered.current = undefined;
      if (open.current) onFailed?.(error, body);
      else notifyFailure(subject, error);
    },
  });
  function submit(body: Body) {
    if (sending.current) return;
    sending.current = true;
    request.mutate(body);
  }
  return { request, submit };
}
