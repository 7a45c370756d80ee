import { notifications } from "@mantine/notifications";

export function notify(message: string) {
  notifications.show({ message, role: "status" });
}

/** For a failure that has no form to appear in. It stays until dismissed, since it names a remedy. */
export function notifyFailure(title: string, error: Error) {
  notifications.show({ title, message: error.message, color: "red", autoClose: false });
}
