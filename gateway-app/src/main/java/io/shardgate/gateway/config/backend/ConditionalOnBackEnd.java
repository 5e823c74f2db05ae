package io.shardgate.gateway.config.backend;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Marks a configuration class or a controller that exists only with one back end. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnBackEnd.IsChosen.class)
public @interface ConditionalOnBackEnd {
    BackEnd value();

    /** Matches if the properties choose the annotation's back end. */
    final class IsChosen implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            BackEnd wanted =
                    metadata.getAnnotations().get(ConditionalOnBackEnd.class).getEnum("value", BackEnd.class);
            return wanted == BackEnd.chosenBy(context.getEnvironment());
        }
    }
}
