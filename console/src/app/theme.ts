import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSizes: { xs: "12px", sm: "13px", md: "14px", lg: "16px", xl: "20px" },
  headings: { fontWeight: "600" },
  radius: { xs: "3px", sm: "6px", md: "8px", lg: "12px" },
  defaultRadius: "sm",
  cursorType: "pointer",
  respectReducedMotion: true,
  black: "#151922",
  primaryColor: "marine",
  primaryShade: { light: 7, dark: 6 },
  colors: {
    marine: [
      "#eef2ff",
      "#dde5ff",
      "#bccbff",
      "#a5baff",
      "#93adff",
      "#5b7df0",
      "#3d62e0",
      "#2a4fd0",
      "#2141b0",
      "#15296b",
    ],
    red: ["#fef2f2", "#fde0e0", "#fbc0c0", "#ffa3a3", "#ff8b8b", "#e5484d", "#cf3038", "#c0242d", "#a21c24", "#7f161c"],
    gray: [
      "#f8f9fb",
      "#f2f4f7",
      "#e6e8ed",
      "#dde0e7",
      "#d3d7df",
      "#a4abb8",
      "#5d6676",
      "#3d4554",
      "#2a303c",
      "#151922",
    ],
    dark: [
      "#e9ebf0",
      "#c3c9d4",
      "#949dad",
      "#616a7a",
      "#323947",
      "#1f242f",
      "#171b23",
      "#101319",
      "#0d1015",
      "#0a0c10",
    ],
  },
  components: {
    Button: { defaultProps: { size: "xs", fz: "sm", variant: "default" } },
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Text: { defaultProps: { size: "sm" } },
    Checkbox: { defaultProps: { radius: 4 }, vars: () => ({ root: { "--checkbox-size": "16px" } }) },
    Menu: { defaultProps: { shadow: "md", radius: "md", position: "bottom-end", withInitialFocusPlaceholder: false } },
    Popover: { defaultProps: { shadow: "md", radius: "md" } },
    Tooltip: {
      defaultProps: {
        fz: "xs",
        multiline: true,
        maw: 380,
        openDelay: 200,
        events: { hover: true, focus: true, touch: true },
      },
    },
    Modal: {
      defaultProps: {
        radius: "lg",
        padding: "lg",
        yOffset: "8vh",
        closeButtonProps: { "aria-label": "Close" },
        overlayProps: { backgroundOpacity: 0.45 },
      },
    },
    Notification: { defaultProps: { withBorder: true, radius: "md", closeButtonProps: { "aria-label": "Dismiss" } } },
  },
});

const roles = {
  "--mantine-color-text": "var(--text)",
  "--mantine-color-dimmed": "var(--muted)",
  "--mantine-color-placeholder": "var(--muted)",
  "--mantine-color-error": "var(--bad)",
  "--mantine-color-anchor": "var(--accent)",
};

/** Points Mantine's colours at the roles in global.css. */
export const cssVariables: CSSVariablesResolver = () => ({ variables: {}, light: roles, dark: roles });
