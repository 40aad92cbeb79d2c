module github.com/deconv/deconv/internal/vec/neon

go 1.26.0
