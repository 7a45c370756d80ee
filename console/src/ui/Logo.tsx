export function Logo({ size = 24 }: { size?: number }) {
  return <img src={new URL("favicon.svg", document.baseURI).href} width={size} height={size} alt="" />;
}
