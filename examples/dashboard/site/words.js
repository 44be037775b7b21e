// Porters report codes. The app knows what they mean to its users.

const list = new Intl.ListFormat("en");

export const words = {
  title: (stored) => stored.metadata.title,
  issues: {
    "case-name-defaulted": {
      affected: "A case has no name",
      fallback: "It is shown as “Unnamed case”.",
      check: "Check the legend.",
    },
    "module-resized": (issues) => ({
      affected: "Modules snapped to the new grid",
      fallback: `${list.format(issues.map((issue) => issue.component))} changed size.`,
      check: "Check the layout.",
    }),
    "labels-always-shown": {
      affected: "Peaks can no longer hide its labels",
      fallback: "They are shown.",
      check: "Check the chart.",
    },
  },
};
