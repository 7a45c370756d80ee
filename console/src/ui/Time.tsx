import { formatDuration, formatTime } from "~/lib/time";
import { useNow } from "~/lib/useNow";

/** "4m ago" or "in 12d", with the exact moment on hover. */
export function Ago({ time }: { time: string }) {
  const text = useNow((now) => {
    const seconds = (now - Date.parse(time)) / 1000;
    if (Math.abs(seconds) < 10) return "just now";
    return seconds > 0 ? `${formatDuration(seconds, 1)} ago` : `in ${formatDuration(-seconds, 1)}`;
  });
  return <Moment time={time}>{text}</Moment>;
}

/** How long something has lasted so far. */
export function Elapsed({ since, precision = 2 }: { since: string; precision?: number }) {
  const text = useNow((now) => formatDuration((now - Date.parse(since)) / 1000, precision));
  return <Moment time={since}>{text}</Moment>;
}

function Moment({ time, children }: { time: string; children: string }) {
  return (
    <time dateTime={time} title={formatTime(time)} className="numeric" style={{ whiteSpace: "nowrap" }}>
      {children}
    </time>
  );
}
