import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["**/preact.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-syntax": ["error", "Identifier[name=dangerouslySetInnerHTML]"],
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Players' text must stay text." })),
      ],
    },
  },
];
