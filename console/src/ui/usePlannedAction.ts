import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { errorCode, type Problem, problemOf } from "~/api/errors";
import { useAction } from "./useAction";
import { useConfirmation } from "./useConfirmation";

/** What every action carries besides its own options. */
export interface Intent {
  plan: string;
  confirm: boolean;
  reason?: string;
}

/** What a service's plan and a batch's have in common. */
interface PlanSummary {
  id: string;
  confirmation?: string;
  possible: boolean;
  production: boolean;
}

interface PlannedActionOptions<Plan, Reply> {
  subject: string;
  /** Names the plan by all that it is made from. */
  queryKey: unknown[];
  /** Something has been typed that the key does not have yet. */
  typing?: boolean;
  plan: (signal: AbortSignal) => Promise<Plan>;
  summarize: (plan: Plan) => PlanSummary;
  planIn: (refusal: Problem) => Plan | undefined;
  send: (intent: Intent & { idempotencyKey: string }, plan: Plan) => Promise<Reply>;
  onDone: (reply: Reply, open: boolean) => void;
}

const planChanged = new Error("The plan has changed since it was shown, so nothing was done. Look at the new one.");

/** Has the server plan an action, and then do just the plan that was shown and confirmed. */
export function usePlannedAction<Plan, Reply>(options: PlannedActionOptions<Plan, Reply>) {
  const { subject, queryKey, typing, summarize, planIn, onDone } = options;
  const queryClient = useQueryClient();
  const query = useQuery({
    queryKey,
    // The plan is boxed, since the query's types do not take a generic one.
    queryFn: async ({ signal }) => ({ plan: await options.plan(signal) }),
    placeholderData: keepPreviousData,
    // It is not fetched again by itself: a plan must not change under the pointer.
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const plan = query.data?.plan;
  const summary = plan && summarize(plan);
  const current = !typing && !query.isFetching && !query.isPlaceholderData;

  const [hasChanged, setHasChanged] = useState(false);
  const question = [hasChanged && "This is a new plan.", summary?.confirmation].filter(Boolean).join(" ");
  const confirmation = useConfirmation(
    summary?.production ?? false,
    summary?.possible ? question : "",
    current && summary ? summary.id : null,
  );

  const { request, submit } = useAction<Intent & { shown: Plan; queryKey: unknown[] }, Reply>({
    subject,
    send: ({ shown, queryKey: _, ...intent }) => options.send(intent, shown),
    onDone,
    onFailed: (error, sent) => {
      const problem = problemOf(error);
      const newPlan = problem && planIn(problem);
      if (newPlan) queryClient.setQueryData(sent.queryKey, { plan: newPlan });
      else if (errorCode(error) === "not-found") void query.refetch();
      else return;
      setHasChanged(true);
    },
  });
  const refusal = problemOf(request.error);
  const failedAsItStands = JSON.stringify(request.variables?.queryKey) === JSON.stringify(queryKey);
  const error = refusal && planIn(refusal) ? planChanged : request.error;

  return {
    query,
    plan,
    current,
    fields: confirmation.fields,
    /** The props of its Dialog. */
    dialog: {
      request: { isPending: request.isPending, error: failedAsItStands || error !== planChanged ? error : null },
      disabled: !current || !summary?.possible || !confirmation.ready,
      onSubmit: () => {
        if (plan && summary) submit({ ...confirmation.body, plan: summary.id, shown: plan, queryKey });
      },
    },
  };
}
