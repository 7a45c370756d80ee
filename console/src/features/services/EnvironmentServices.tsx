import { ServiceBrowser } from "./ServiceBrowser";

export default function EnvironmentServices({ environmentId }: { environmentId: string }) {
  return <ServiceBrowser within={{ environmentId: [environmentId] }} hide={["env", "cluster", "environmentType"]} />;
}
