// Run from the project's root, by lint.sh.

import process from "node:process";
import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["examples/browser/dist"] },
  js.configs.recommended,
  {
    files: ["services/server/console/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, hooks.configs["recommended-latest"]],
    languageOptions: {
      parserOptions: {
        project: "services/server/console/tsconfig.json",
        tsconfigRootDir: process.cwd(),
      },
    },
    rules: {
      "react-hooks/exhaustive-deps": "error",
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      // Users' text must stay text.
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/(inner|outer|Adjacent)HTML/i]",
          message: "Build elements, so that text is never read as markup.",
        },
      ],
    },
  },
  {
    files: ["{examples,tools}/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ["{examples,tools}/**/tsconfig*.json"],
        tsconfigRootDir: process.cwd(),
      },
    },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["tests/**/*.js"],
    languageOptions: {
      globals: Object.fromEntries(
        [
          "AbortController",
          "AbortSignal",
          "URL",
          "console",
          "document",
          "fetch",
          "getComputedStyle",
          "process",
          "window",
        ].map((name) => [name, "readonly"]),
      ),
    },
  },
);
