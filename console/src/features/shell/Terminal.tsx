import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { useEffect, useEffectEvent, useRef } from "react";
import { apiUrl } from "~/api/client";
import { servicePath } from "~/api/fleet";
import type { ServiceKey } from "~/api/types";
import { styleNonce } from "~/lib/nonce";
import { stringifySearch } from "~/lib/url";
import classes from "./Terminal.module.css";

/** Why a shell closed. */
export interface Ending {
  message: string;
  /** Set when it did not end in the ordinary way. */
  code?: string;
}

interface TerminalProps {
  service: ServiceKey;
  pod: string;
  container: string;
  /** Once false, the connection is closed and what is on the screen stays. */
  open: boolean;
  onEnd: (ending: Ending) => void;
}

const pasteChunk = 16_384;

/** xterm.js writes style tags as it opens, and has no option for the nonce that they need. */
function withNoncedStyles(work: () => void) {
  const create = document.createElement;
  document.createElement = (tag: string, options?: ElementCreationOptions) => {
    const element = create.call(document, tag, options);
    if (tag === "style") element.nonce = styleNonce;
    return element;
  };
  try {
    work();
  } finally {
    document.createElement = create;
  }
}

/** A shell in one container, over a WebSocket. It never reconnects, since that would be a new shell. */
export function Terminal({ service, pod, container, open, onEnd }: TerminalProps) {
  const screen = useRef<HTMLDivElement>(null);
  const connection = useRef<WebSocket>(undefined);
  const end = useEffectEvent(onEnd);
  const address = apiUrl(servicePath(service, "shell")).replace(/^http/, "ws") + stringifySearch({ pod, container });

  useEffect(() => {
    const element = screen.current;
    if (!element) return;
    const terminal = new Xterm({
      fontFamily: "ui-monospace, Menlo, Consolas, monospace",
      fontSize: 13,
      scrollback: 5000,
      cursorBlink: true,
      theme: { background: "#0d1016", foreground: "#e9ebf0" },
    });
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    withNoncedStyles(() => terminal.open(element));
    // Shift+Tab leaves. Ctrl+V, and Ctrl+C on a selection, are the browser's paste and copy.
    terminal.attachCustomKeyEventHandler(({ key, shiftKey, ctrlKey }) => {
      const leaves = shiftKey && key === "Tab";
      const pastes = ctrlKey && key === "v";
      const copies = ctrlKey && key === "c" && terminal.hasSelection();
      return !(leaves || pastes || copies);
    });

    const socket = new WebSocket(address);
    connection.current = socket;
    socket.binaryType = "arraybuffer";
    const send = (data: string | Uint8Array<ArrayBuffer>) => {
      if (socket.readyState === WebSocket.OPEN) socket.send(data);
    };
    const sendSize = () => send(JSON.stringify({ type: "resize", rows: terminal.rows, cols: terminal.cols }));
    socket.onopen = sendSize;
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== "string") return terminal.write(new Uint8Array(data));
      const message: Ending & { type: string } = JSON.parse(data);
      if (message.type === "end") end(message);
    };
    socket.onclose = () =>
      end({
        code: "offline",
        message: "The connection to Argosy was lost. A proxy in front of it must pass WebSockets on.",
      });
    terminal.onResize(sendSize);
    terminal.onData((keys) => {
      const bytes = new TextEncoder().encode(keys);
      for (let at = 0; at < bytes.length; at += pasteChunk) send(bytes.subarray(at, at + pasteChunk));
    });
    const observer = new ResizeObserver(() => fit.fit());
    observer.observe(element);
    terminal.focus();
    return () => {
      socket.onclose = null;
      socket.close();
      observer.disconnect();
      terminal.dispose();
    };
  }, [address]);

  useEffect(() => {
    if (!open) connection.current?.close();
  }, [open]);

  return (
    <section className={classes.frame} aria-label="Terminal">
      <div ref={screen} className={classes.screen} />
    </section>
  );
}
