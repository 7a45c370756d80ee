import { useMutation } from "@tanstack/react-query";
import { refreshTopics } from "./queryClient";

/** A write to something that the event stream does not cover. Once it succeeds, the topic's queries are fetched again. */
export function useWrite<Input = void>(topic: string, send: (input: Input) => Promise<unknown>, onDone?: () => void) {
  return useMutation({
    mutationFn: send,
    gcTime: 0, // a result may be a token
    onSuccess: () => {
      void refreshTopics(topic);
      onDone?.();
    },
  });
}
