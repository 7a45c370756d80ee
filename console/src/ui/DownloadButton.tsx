import { Button, type ButtonProps } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";

/** Saves what is at an address, under the server's name for it unless `filename` gives one. */
export function DownloadButton({ href, filename, ...props }: ButtonProps & { href: string; filename?: string }) {
  return (
    <Button {...props} component="a" href={href} download={filename ?? true} leftSection={<IconDownload size={14} />} />
  );
}
